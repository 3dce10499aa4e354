"""Playing a run's goals in other processes, here or on other machines."""
