format: xlsx
