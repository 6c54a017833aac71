from ferrule.runtime import *

from . import config as config
from . import mocks as mocks
from . import rpc as rpc
from . import settings as settings
from . import stack as stack
from . import sync_await as sync_await
