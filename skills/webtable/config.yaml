# Which table to take, counted from the top of the page; 0 takes them all.
table: 0
# Of a page with more tables than this, the largest are taken.
max_tables: 20
# Time for loading and reading the page.
seconds: 45
