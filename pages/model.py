import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_form
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.shell.state import address, manager, remember
from fsmetrics.dashboard.widgets.models import model_titles, model_upload, picked_model, show_card
from fsmetrics.dashboard.widgets.results import open_run
from fsmetrics.workflows.from_run import is_model_of

shown = open_run("Fit a model", partial=False)
recipe, titles = shown.recipe, model_titles()
recipes = {entry.id: entry.recipe for entry, _ in manager().listing() if entry.id in titles}
own = [model_id for model_id, fitted in recipes.items() if recipe and fitted and is_model_of(fitted, recipe)]
if address().get("model") not in titles:
    remember(model=next(iter(own), None))
has_card = "model" in address()
if recipe is None:
    st.info(
        "This run's data are not here, so no model can be fitted. Choose another run, or open a saved model below."
    )
    link("data", "Upload the data")
else:
    with st.expander("Fit another model") if has_card else st.container(), failures_shown():
        st.write(
            "A run compares many models. This trains one of them on all the rows, for use on new students."
        )
        fit_form(shown, recipe)
model_upload()
if has_card:
    st.subheader("The model's card", anchor=False)
    if address()["model"] not in own:
        st.info("This model was not fitted from the run above.")
    show_card(picked_model(titles))
