"""Small navigation problems on which ways of learning are compared."""
