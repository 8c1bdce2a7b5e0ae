"""What a task points to: the plans in the repository and the tickets in a tracker."""
