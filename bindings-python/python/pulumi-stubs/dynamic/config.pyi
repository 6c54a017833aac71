from ferrule.dynamic import *
