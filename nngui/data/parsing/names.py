"""Column names that mark an identifier, in a file to train on and in a file to predict."""

import re

from nngui.data.cells import name_words

_ID_NAME = re.compile(
    r"(.* )?(id|uuid|key)|id .*|index|idx|#|no|nr|row( ?(no|num|number|names?))?|unnamed:? 0"
    r"|.* (no|nr)|(serial|case|sample code|order|invoice|account|customer|phone) number"
    r"|((first|last|full) )?name|surname"
)


def named_like_identifier(name: str) -> bool:
    return _ID_NAME.fullmatch(name_words(name)) is not None
