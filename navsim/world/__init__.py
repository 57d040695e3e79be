"""World files and their geometry."""
