from .chance import Random as Random
from .head_direction import HeadDirection as HeadDirection
from .ideal_observer import IdealObserver as IdealObserver
from .place_cell import PlaceCell as PlaceCell
from .value_unit import ValueUnit as ValueUnit
