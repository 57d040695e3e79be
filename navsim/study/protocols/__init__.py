"""What particular experiments do to an agent or a network, and what they measure."""
