import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt

import nngui
from nngui.ui.notation import set_theta
from nngui.ui.theme import theme
from nngui.ui.window.projector import zoom
from nngui.workspace.lessons import shipped_lessons
from tests.ui.test_window import start

LEFT = Qt.MouseButton.LeftButton


def click_at(user, widget, point):
    user.qtbot.mouseClick(widget, LEFT, pos=QPointF(point).toPoint())


def colour_at(user, x, y):
    boundary = user.pages.learned.boundary
    column, line = boundary.place(np.array([x, y])).astype(int)
    return user.look_at(boundary)[line, column]


def test_the_boundary_shows_each_class_in_its_own_colour(user):
    user.open("blobs")
    user.train(epochs=20)
    corners = [colour_at(user, *point) for point in ((0, 0.95), (-0.9, -0.6), (0.9, -0.6))]
    assert [int(each.argmax()) for each in corners] == [2, 0, 1]  # Blue, orange and green.
    assert user.pages.learned.boundary.describe((0, 0.9)).splitlines()[-1].startswith("0: 9")


@pytest.mark.parametrize(
    ("sample", "title"), [("sine", "Curve"), ("surface", "Surface"), ("iris", "Slice")]
)
def test_each_kind_of_data_has_its_picture(user, sample, title):
    user.open(sample)
    before = user.look_at(user.pages.learned.boundary)
    user.train(epochs=20)
    assert user.pages.learned.title.text() == title
    assert (
        np.abs(user.look_at(user.pages.learned.boundary) - before).max(axis=-1) > 20
    ).sum() > 500


def test_a_slices_axes_can_be_chosen_and_the_tiles_follow(user):
    user.open("iris")
    user.pick(user.pages.learned.axes[0], "sepal width")
    assert user.pages.learned.boundary.plane.axes == user.pages.network.diagram.plane.axes == (1, 3)


@pytest.mark.parametrize("optimizer", ["adam", "lbfgs"])
def test_points_are_painted_and_erased_in_mid_run(user, optimizer):
    start(user, optimizer=optimizer)
    generation, boundary = user.session.frame.generation, user.pages.learned.boundary
    user.click("Paint")
    click_at(user, boundary, boundary.area().topLeft() + QPointF(9, 9))
    user.until(lambda: len(user.snapshot.dataset.table) == 501)
    user.click("Erase")
    click_at(user, boundary, boundary.area().center())
    steps = user.snapshot.steps
    user.until(lambda: len(user.snapshot.dataset.table) < 490 and user.snapshot.steps > steps + 5)
    assert (user.session.frame.generation, user.session.running, user.problem) == (
        generation,
        True,
        "",
    )


def test_a_blank_canvas_learns_what_is_painted(user):
    user.pick(user.window.sidebar.data.source, "Blank canvas")
    learned = user.pages.learned
    assert not user.window.toolbar.train.isEnabled()
    for label, x in (("2", -0.6), ("1", 0.6)):
        user.pick(learned.brush, f"class {label}")
        user.look_at(learned)
        click_at(user, learned.boundary, QPointF(*learned.boundary.place(np.array([x, 0]))))
    user.settle()
    user.train(epochs=50)
    assert list(user.snapshot.model().predict([[-0.7, 0], [0.7, 0]])) == [2, 1]


def test_derived_inputs_are_switched_on_in_the_sidebar(user):
    user.click("x₁x₂")
    user.settle()
    assert user.snapshot.dataset.encoding.input_names == ["x1", "x2", "x1·x2"]


def test_layers_and_units_are_changed_on_the_diagram(user):
    diagram = user.pages.network.diagram
    for control, sizes in (
        (("more", 1), (2, 9, 8, 1)),
        (("remove", 2), (2, 9, 1)),
        (("insert", 0), (2, 2, 9, 1)),
    ):
        user.look_at(diagram)
        click_at(user, diagram, diagram.places.controls[control].center())
        user.settle()
        assert user.snapshot.plan.sizes == sizes


def test_a_click_edits_a_weight_or_a_bias_and_hovering_enlarges_a_tile(user):
    panel, diagram = user.pages.network, user.pages.network.diagram
    plain = user.look_at(diagram)
    places = diagram.places
    for point in (
        places.lines[places.edges.index((3, 0, 0))].center(),
        places.layers[1].boxes[2].center(),
    ):
        click_at(user, diagram, point)
        user.qtbot.keyClicks(panel.value, "7\r")
        user.settle()
    assert user.snapshot.network.W[3][0, 0] == user.snapshot.network.b[1][2, 0] == 7
    diagram.pointer = places.layers[1].boxes[0].center()
    assert (np.abs(user.look_at(diagram) - plain).max(axis=-1) > 30).sum() > 10_000


def test_a_digit_is_drawn_with_the_mouse(user):
    user.open("digits")
    user.train(epochs=20)
    assert user.count(user.pages.weights.fields, theme.colours.signed[1]) > 1000
    assert user.count(user.pages.learned.examples, "text") > 3000
    user.click("Draw")
    pad = user.pages.learned.pad
    user.look_at(pad)
    angles = np.linspace(0, 2 * np.pi, 20)
    ring = [QPoint(int(40 + 18 * np.cos(each)), int(40 + 28 * np.sin(each))) for each in angles]
    user.qtbot.mousePress(pad, LEFT, pos=ring[0])
    for point in ring:
        user.qtbot.mouseMove(pad, point)
    user.qtbot.mouseRelease(pad, LEFT, pos=ring[-1])
    user.look_at(pad)
    assert pad.probabilities.argmax() == 0


def test_the_courses_weights_appear_upright(user, corpus):
    user.open(corpus / "ex4weights.mat")
    assert user.pages.weights.fields.images[3, 1, 0] == user.snapshot.network.W[1][3, 1]


@pytest.mark.parametrize("theta", [False, True])
def test_every_step_of_backprop_draws_and_the_update_waits_to_be_applied(user, theta):
    user.session.edit(l2=1, cost="quadratic")
    set_theta(theta)
    user.pages.turn_to("backprop")
    user.settle()
    panel, before = user.pages.backprop, user.weights
    for _ in range(panel.steps.count()):
        user.qtbot.keyClick(panel.equation, Qt.Key.Key_Right)
        assert user.count(panel.equation, "accent") > 50
        assert "but the backward" not in panel.working.text()
        user.trigger("next")
    assert panel.steps.currentItem().text() == f"Update, layer {1 + theta}"
    assert ("Θ<sup>(1)</sup>" in panel.formula.text()) == theta
    preview = panel.walkthrough.weights
    assert np.array_equal(user.weights, before)
    user.click("Apply the update")
    user.settle()
    assert np.array_equal(user.weights, preview)


def test_theta_notation_renumbers_layers_everywhere(user):
    user.session.edit(init="zeros", activation="sigmoid")
    user.session.set_checking(True)
    user.settle()
    assert "layer 1 are identical" in user.window.hint.text.text()
    user.trigger("theta")
    assert "layer 2 are identical" in user.window.hint.text.text()
    assert user.pages.weights.heatmaps.describe(0, 0, -1).startswith("Θ1[1, 0]")
    user.pages.turn_to("health")
    user.settle()
    assert [name for name, _ in user.pages.health.legend.entries] == [
        "layer 2",
        "layer 3",
        "layer 4",
    ]


def test_layer_health_draws_every_layer(user):
    user.train(epochs=30)
    user.pages.turn_to("health")
    user.settle()
    for layer in range(3):
        assert user.count(user.pages.health.plot, theme.series(layer), 60) > 100
        assert user.count(user.pages.health.activations, theme.series(layer)) > 500


def test_rewinding_shows_exports_and_trains_on_from_an_earlier_network(user, tmp_path):
    user.train(epochs=10)
    final, fourth = user.weights, user.snapshot.moments[4].weights
    slider = user.window.toolbar.timeline
    slider.setValue(4)
    user.settle()
    assert user.window.toolbar.epoch.text() == "4"
    assert all(each.frame.snapshot.epoch == 4 for each in user.pages.panels if each.isVisible())
    user.will_choose(to_save=tmp_path / "m.npz")
    user.trigger("export_weights")
    user.settle()
    assert np.array_equal(nngui.load(tmp_path / "m.npz").network.parameters.flat, fourth)
    slider.setValue(slider.maximum())
    user.settle()
    assert np.array_equal(user.weights, final)

    slider.setValue(4)
    user.train(optimizer="sgd", epochs=2)
    assert np.array_equal(user.snapshot.initial, fourth)
    assert user.snapshot.updates == 80
    assert np.array_equal(user.session.workspace.previous_run().state.weights, final)


def test_a_clicker_moves_through_every_page_of_a_lesson(user):
    bar = user.window.lesson_bar
    bar.open(shipped_lessons()[-1])
    user.settle()
    generation, seen = user.session.frame.generation, set()
    while bar.next.isEnabled():
        user.trigger("next")
        user.settle()
        seen.add((user.pages.tabText(user.pages.currentIndex()), user.session.checking))
    assert seen == {("Playground", False), ("Backprop", False), ("Playground", True)}
    assert (user.snapshot.plan.sizes, user.session.frame.generation) == ((64, 64, 10), generation)
    user.trigger("back")
    assert "7 of 8" in bar.title.text()


def test_a_teachers_own_lesson_opens_with_its_own_data(user, write):
    write("a,y\n1.5,2\n2.5,4.5\n3.5,6\n", "marks.csv")
    user.will_choose(
        write('title = "<b>Mine"\n[[pages]]\ndata = "marks.csv"\ntext = "Hello"', "mine.toml")
    )
    user.trigger("open_lesson")
    user.settle()
    assert (user.window.lesson_bar.title.text()[:7], user.snapshot.dataset.table.name) == (
        "<b>Mine",
        "marks.csv",
    )


def test_zoom_enlarges_text_and_a_panel_goes_full_screen(user):
    panel = user.pages.cost
    height = panel.title.fontMetrics().height()
    zoom(3)
    assert panel.title.fontMetrics().height() > 1.3 * height
    panel.menu.actions()[-1].trigger()
    assert user.window.isFullScreen()
    assert [each for each in (*user.pages.panels, user.window.sidebar) if each.isVisible()] == [
        panel
    ]
    user.trigger("full_screen")
    assert user.pages.weights.isVisible()


def test_a_lesson_checks_our_own_backprop_and_ends_when_other_data_opens(user, tmp_path):
    (path := tmp_path / "mine.py").write_text("")
    user.window.inspector.watch(path)
    user.window.lesson_bar.open(shipped_lessons()[0])
    user.settle()
    assert (user.window.inspector.path, user.window.lesson_bar.isVisible()) == (None, True)
    user.open("iris")
    user.trigger("next")
    user.settle()
    assert user.snapshot.dataset.table.name == "iris"
