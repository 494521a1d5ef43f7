# With a model set, follow every analysis with what the findings mean, even when no question was asked.
always_ask: false
