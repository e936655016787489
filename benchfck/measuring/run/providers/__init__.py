"""Who answers a request: one wire format each."""
