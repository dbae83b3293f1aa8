"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Bad input. The message is plain text that names the cause and the way out.

    Example:
        >>> ntk.Experiment(widht=8)
        Traceback (most recent call last):
        ntk_game.errors.InputError: There is no setting called 'widht'. Did you mean width?
    """
