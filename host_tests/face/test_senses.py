import pytest

LEFT, MIDDLE, RIGHT = (x << 16 | 220 for x in (40, 160, 280))


def without_age(result):
    return [{key: value for key, value in event.items() if key != "age_ms"} for event in result["events"]]


def test_presses_between_two_calls_come_once_and_in_order(play):
    first, second = play(
        """
        await rig.head.press(0b001100)
        await rig.touch.press(12 << 16 | 34)
        await rig.buttons.press(0b110)
        await sleep(5000)
        return await senses.wait(30), await senses.wait(1)
        """,
        buttons=True,
    )
    assert without_age(first) == [
        {"type": "pat"},
        {"type": "tap", "x": 12, "y": 34},
        {"type": "button", "button": "B"},
        {"type": "button", "button": "C"},
    ]
    assert all(5000 < event["age_ms"] < 20_000 for event in first["events"])
    assert second == {"events": [], "dropped": 0}


def test_waiting_for_one_kind_keeps_the_others(play):
    pats, rest = play("""
        waiting = await begin(senses.wait(30, "pat"))
        await rig.touch.press(1)
        await rig.head.press(1)
        return await waiting, await senses.wait(0)
    """)
    assert [event["type"] for event in pats["events"] + rest["events"]] == ["pat", "tap"]


def test_a_full_queue_drops_the_oldest_and_says_so_once(play):
    first, second = play("""
        for y in range(20):
            await rig.touch.press(y)
        return await senses.wait(0), await senses.wait(0)
    """)
    assert [event["y"] for event in first["events"]] == list(range(4, 20))
    assert (first["dropped"], second["dropped"]) == (4, 0)


def test_events_that_are_minutes_old_are_forgotten(play):
    result = play("""
        await rig.touch.press(1)
        await sleep(100_000)
        await rig.touch.press(2)
        await sleep(100_000)
        return await senses.wait(0)
    """)
    assert [event["y"] for event in result["events"]] == [2]


def test_the_strip_under_a_core2s_screen_is_three_buttons(play):
    result = play(
        """
        for x in (0, 160, 319):
            await rig.touch.press(x << 16 | 260)
        return await senses.wait(0)
        """,
        strip=True,
    )
    assert [event["button"] for event in result["events"]] == ["A", "B", "C"]


def test_a_spike_on_a_pin_is_not_a_press(play):
    result = play("rig.buttons.spike = 1\nreturn await senses.wait(1)", buttons=True)
    assert result["events"] == []


def test_an_input_that_fails_is_reported_spares_the_others_and_comes_back(play):
    during, after, result = play("""
        rig.touch.broken = True
        await rig.head.press(1)
        during, rig.touch.broken = list(robot.faults), False
        await sleep(1500)
        await rig.touch.press(7)
        return during, robot.faults, await senses.wait(0)
    """)
    assert (during, after) == (["touch"], {})
    assert [event["type"] for event in result["events"]] == ["pat", "tap"]


@pytest.mark.parametrize(
    ("choices", "source", "presses"),
    [
        (["OK"], "touch", [MIDDLE]),
        (["Yes", "No"], "touch", [LEFT, RIGHT]),
        (["紅茶", "コーヒー", "水"], "touch", [LEFT, MIDDLE, RIGHT]),
        (["Fix the tests", "Write the docs", "Rest"], "touch", [160 << 16 | y for y in (155, 190, 225)]),
        (["Yes", "No"], "buttons", [1, 2]),
        (["Fix the tests", "Write the docs", "Rest"], "buttons", [1, 2, 4]),
    ],
)
def test_a_question_returns_the_choice_that_was_pressed(play, choices, source, presses):
    answers, queued, cleared = play(
        f"""
        answers = []
        for press in {presses}:
            asking = await begin(senses.ask("Which?", {choices}))
            await rig.{source}.press(press)
            answers.append(await asking)
        return answers, await senses.wait(0), not rig.balloon()
        """,
        buttons=source == "buttons",
    )
    assert answers == choices
    assert queued["events"] == [] and cleared


@pytest.mark.parametrize(
    ("before", "during"),
    [
        ("pass", "pass"),
        (f"await rig.touch.press({LEFT})", "pass"),
        (f"rig.touch.value = {LEFT}", "pass"),
        ("rig.buttons.value = 1; await sleep(100)", "await rig.buttons.fail(100)"),
        ("pass", "await rig.touch.press(40 << 16 | 40)"),
        ("pass", "await rig.head.press(1)"),
        ("pass", "await rig.buttons.press(4)"),
    ],
    ids=["nothing", "earlier tap", "finger held", "bus error", "tap on the face", "pat", "spare button"],
)
def test_only_a_fresh_press_on_a_choice_is_an_answer(play, before, during):
    body = f'{before}\nasking = await begin(senses.ask("Sure?", timeout_s=3))\n{during}\nreturn await asking'
    assert play(body, buttons=True) is None


def test_a_double_tap_answers_only_the_first_of_two_questions(play):
    answers = play(f"""
        first = await begin(senses.ask("First?"))
        second = await begin(senses.ask("Second?", timeout_s=2))
        for _ in range(2):
            await rig.touch.press({LEFT})
        return await first, await second
    """)
    assert answers == ["Yes", None]


def test_silence_from_a_broken_input_is_an_error(play):
    error = play('rig.touch.broken = True\nreturn await outcome(senses.ask("Sure?", timeout_s=1))')
    assert error.startswith("error: no answer could be read: touch")


@pytest.mark.parametrize(
    ("question", "choices", "cause"),
    [
        ("Sure?", ["Yes", "Yes"], "different labels"),
        ("Sure?", ["Yes", " "], "blank"),
        ("Sure?", ["a", "b", "c", "d"], "one to three"),
        ("Sure?", ["long " * 12], "a choice is too long"),
        ("line\n" * 30, ["Yes"], "too long to fit"),
        (" ", ["Yes"], "blank"),
    ],
)
def test_a_question_that_cannot_be_shown_whole_is_refused(play, question, choices, cause):
    error, cleared = play(f"return await outcome(senses.ask({question!r}, {choices})), not rig.balloon()")
    assert cause in error and cleared


def test_the_longest_question_the_tool_takes_fits_in_japanese(play):
    assert play('return await senses.ask("漢" * 200, ["一" * 20, "二" * 20, "三" * 20], 0)') is None


def test_nothing_covers_a_question_and_stop_ends_it(play):
    said, same, asked, cleared = play("""
        asking = await begin(senses.ask("Sure?"))
        question = rig.balloon()
        face.notice("No Wi-Fi")
        face.clear()
        said = await outcome(face.say("Hello"))
        await sleep(500)
        same = rig.balloon() is question
        face.notice(None)
        robot.stage.stop()
        return said, same, await asking, not rig.balloon()
    """)
    assert "showing a question" in said and same
    assert "stop was called" in asked and cleared


def test_a_question_that_waited_its_turn_still_returns_inside_a_clients_timeout(play):
    took_ms = play("""
        await begin(senses.ask("First?", timeout_s=18))
        started = now()
        await senses.ask("Second?", timeout_s=45)
        return now() - started
    """)
    assert 40_000 < took_ms < 50_000


@pytest.mark.parametrize(
    ("press", "expected"),
    [
        (LEFT, None),
        (RIGHT, "error: unlock was not run: the person at the robot said no"),
        (-1, "error: unlock was not run: nobody confirmed it on the robot in time"),
    ],
)
def test_the_confirm_guard_passes_only_on_yes(play, press, expected):
    assert expected == play(f"""
        guarding = await begin(senses.confirm("Open the door?")("unlock", {{}}))
        await rig.touch.press({press})
        return await guarding
    """)
