"""What a judge can look up in the judged commit, and how its requests are answered."""
