"""Steps that turn stored values into the features that methods see."""
