"""Discover readable features in a raw log (Arnold, Scheines and Beck). See docs/discovery.md."""

from fsmetrics.discovery.calculators import CALCULATORS, Calculator
from fsmetrics.discovery.discovering import Discovery, discover, discover_in_fold
from fsmetrics.discovery.fitted import FittedFeatures
from fsmetrics.discovery.joined import Joined
from fsmetrics.discovery.joining import join_tables
from fsmetrics.discovery.matching import suggest_pairs
from fsmetrics.discovery.roles import guess_roles
from fsmetrics.discovery.settings import DiscoverySettings
from fsmetrics.discovery.size import search_size
