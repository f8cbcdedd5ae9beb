"""Reading feed documents: RSS, Atom, JSON Feed, firehoses and SUP."""
