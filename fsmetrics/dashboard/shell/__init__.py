"""What every page has: the address, the navigation, stored state and messages."""
