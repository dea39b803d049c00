"""Errors meant for users. Each message names the cause and the remedy, on one line."""


class SubspectraError(Exception):
    """Base of every error that the user can act on."""


class SettingsError(SubspectraError, ValueError):
    """A setting is unknown, out of range, or does not suit the data."""


class InputError(SubspectraError, ValueError):
    """A file or array is missing, damaged or ambiguous."""


class OutputError(SubspectraError):
    """Results cannot be written where they were asked for."""


class SolverError(SubspectraError, ArithmeticError):
    """A computation did not reach a result that can be trusted."""
