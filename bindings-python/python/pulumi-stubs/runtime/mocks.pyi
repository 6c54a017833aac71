from ferrule._api.settings import *
from ferrule._run.waiting import *
from ferrule._testing.mocks import *
