"""Turns that the gateway did not witness, as a firm reports them."""
