"""What the what-ifs compare, and how each is written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Quantity:
    title: str
    number_format: str

    def text(self, value: float) -> str:
        return format(value, self.number_format)


OF_ANY_RUN = {
    "mean_rank": Quantity("Mean rank", ".2f"),
    "cal": Quantity("CAL", ".3f"),
    "predicted_rate": Quantity("Predicted rate", ".1%"),
    "n_features": Quantity("Number of features", ".1f"),
}
QUANTITIES = {
    **OF_ANY_RUN,
    "useful": Quantity("Useful features found", ".1f"),
    "noise": Quantity("Noise features taken", ".1f"),
}
