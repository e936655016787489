"""From a suite spec to a frozen suite: constructors, then gates, then items, then tasks."""
