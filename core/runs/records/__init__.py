"""Run folders: writing them, and listing, searching, comparing and previewing them."""
