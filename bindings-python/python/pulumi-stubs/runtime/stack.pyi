from ferrule._api.internals import *
from ferrule._api.stack import *
from ferrule._process.program import *
