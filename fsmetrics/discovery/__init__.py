"""Discover readable features in a raw log (Arnold, Scheines and Beck). See docs/discovery.md."""

from fsmetrics.discovery.calculators import CALCULATORS, Calculator
from fsmetrics.discovery.features.fitted import FittedFeatures
from fsmetrics.discovery.logs.joined import Joined
from fsmetrics.discovery.logs.joining import join_tables
from fsmetrics.discovery.logs.matching import suggest_pairs
from fsmetrics.discovery.search.discover import Discovery, discover, discover_in_fold
from fsmetrics.discovery.search.roles import guess_roles
from fsmetrics.discovery.search.size import search_size
from fsmetrics.discovery.settings import DiscoverySettings
