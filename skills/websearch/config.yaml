# Chat may set these four.
pages: 1         # pages of results
details: 0       # results to open, for an excerpt of each
adaptive: false  # go on until `enough` results match the query
enough: 10

max_pages: 10
max_details: 10
seconds: 120     # no further page is begun after this long

# The engine's address, where SLASHSHEET_SEARCH_URL is not set.
url: ""
# With no `result` selector the engine is a SearXNG server. With one it is a results page, whose address holds
# {query}, and {page} unless `next` is given. The values are CSS selectors.
selectors:
  result: ""   # each result
  title: ""    # within a result; by default, its first link
  link: ""     # within a result; by default, the title's link
  snippet: ""  # within a result
  next: ""     # the link to the next page
