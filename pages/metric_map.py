import streamlit as st

from fsmetrics.dashboard.forms.maps import base_rate_slider, show_maps, two_metrics
from fsmetrics.dashboard.shell.messages import show_glossary
from fsmetrics.dashboard.widgets.filters import number
from fsmetrics.reporting.views.metric_map import best_points_sentence, curve_views
from fsmetrics.scoring.roc_space import MetricMap, binormal_curve

st.title("Map of a metric", anchor=False)
with st.container(horizontal=True, vertical_alignment="bottom"):
    metrics = two_metrics()
    base_rate = base_rate_slider(0.25, "map-rate")
    auc = number("The model's AUC", 0.55, 0.99, 0.8, 0.01, "map-auc", width=220)

views = curve_views([MetricMap(metric, base_rate) for metric in metrics], binormal_curve(auc))
show_maps(views, best_points_sentence(views))
st.write(
    "The black curve is one made-up model, at every threshold. A metric is best where the curve just touches its "
    "darkest line. The lines of two metrics slope differently, so they choose different thresholds, and different "
    "features. Move the base rate to see what a rarer label does."
)
show_glossary([metric.name for metric in metrics])
