# A number format for the cells, such as 0.0% or date.
format: ""
# A colour for the cells, such as yellow.
highlight: ""
# Go on although the edit can't keep something.
force: false
