"""Find a page's chart labels that overlap, or that their chart cuts off."""

FAULTS = """() => [...document.querySelectorAll('.js-plotly-plot')]
  .filter(chart => chart.offsetParent).flatMap(chart => {
    const frame = chart.getBoundingClientRect(), faults = [];
    const labels = [...chart.querySelectorAll('.main-svg text')]
        .filter(text => text.textContent.trim() && !text.closest('.hoverlayer'))
        .map(text => ({text, box: text.getBoundingClientRect(), turn: text.getScreenCTM()}))
        .filter(({text, box}) => box.width > 0 && getComputedStyle(text).opacity !== '0');
    const shared = (one, other, start, end) => Math.min(one[end], other[end]) - Math.max(one[start], other[start]);
    const isSlanted = ({turn}) => Math.abs(turn.a) > 0.01 && Math.abs(turn.b) > 0.01;
    labels.forEach((one, place) => {
        if (one.box.left < frame.left - 2 || one.box.right > frame.right + 2 || one.box.top < frame.top - 3) {
            faults.push(`cut off: ${one.text.textContent}`);
        }
        for (const other of labels.slice(place + 1)) {
            // Slanted labels lie side by side within boxes that overlap.
            if (isSlanted(one) && isSlanted(other)) continue;
            if (shared(one.box, other.box, 'left', 'right') > 1 && shared(one.box, other.box, 'top', 'bottom') > 4) {
                faults.push(`${one.text.textContent} / ${other.text.textContent}`);
            }
        }
    });
    return faults;
})"""


def label_faults(user):
    """At a phone's width and a laptop's."""
    faults = []
    for width in (390, 1280):
        user.page.set_viewport_size({"width": width, "height": 800})
        user.page.wait_for_function(
            """() => [...document.querySelectorAll('.js-plotly-plot')].every(chart => !chart.offsetParent
                || Math.abs(chart._fullLayout.width
                    - chart.closest('[data-testid=stElementContainer]').clientWidth) < 3)"""
        )
        faults += [f"{width} px, {fault}" for fault in user.settle().page.evaluate(FAULTS)]
    return faults
