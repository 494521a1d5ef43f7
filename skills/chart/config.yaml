kind: ""
