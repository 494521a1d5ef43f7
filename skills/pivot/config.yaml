format: xlsx
native: false
