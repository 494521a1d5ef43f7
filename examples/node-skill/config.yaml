top: 10
