"""What every method that trains a network shares."""
