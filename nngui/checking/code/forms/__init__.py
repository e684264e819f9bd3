"""The forms in which people write backprop. Each is a module with:

TITLE                      what to call it
NAME                       the function or class that shows a file to be of this form
USAGE                      how it is called, for when that fails
find(code)                 optional: the function or class, if it may go by other names
is_renamed(name, node)     optional: the same test as `find`, on a parsed definition
readings(code, case)       guesses at its conventions, likeliest first
"""

from nngui.checking.code.forms import cs231n, deep_learning, machine_learning, nielsen, own

FORMS = (own, machine_learning, deep_learning, cs231n, nielsen)
