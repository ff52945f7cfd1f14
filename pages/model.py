import streamlit as st

from fsmetrics.dashboard.forms.fit import fit_form
from fsmetrics.dashboard.shell.messages import failures_shown
from fsmetrics.dashboard.shell.navigation import link
from fsmetrics.dashboard.widgets.models import model_titles, model_upload, picked_model, show_card
from fsmetrics.dashboard.widgets.results import open_run

shown = open_run("Fit a model", partial=False)
if (recipe := shown.recipe) is None:
    st.info(
        "This run's data are not here, so no model can be fitted. Choose another run, or open a saved model below."
    )
    link("data", "Upload the data")
else:
    st.write("A study judges many models. This fits one of them to all the rows, for use on new students.")
    with failures_shown():
        fit_form(shown, recipe)
model_upload()

st.divider()
st.subheader("The model's card", anchor=False)
if titles := model_titles():
    show_card(picked_model(titles))
else:
    st.info("You have no model yet. Fit one above, and then you can score a new file with it.")
