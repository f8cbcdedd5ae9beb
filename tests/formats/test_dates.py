from datetime import UTC, datetime, timedelta, timezone
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from towpath.formats.dates import parse_date


@pytest.mark.parametrize(
    "text",
    [
        "Tue, 05 Mar 2024 14:30:00 GMT",
        "Tue, 5 Mar 24 09:30 EST",
        "Tuesday, 05-Mar-24 14:30:00 UTC",
        "05 March 2024 16:30:00 CEST",
        "Tue, 05 Mar 2024 20:00:00 IST",
        "Wed, 06 Mar 2024 01:30:00 AEDT",
        "Tue, 05 Mar 2024 23:30:00+0900",
        "Tue, 05 Mar 2024 15:30:00 +0100 (CET)",
        "Tue, 05 Mar 2024 22:30:00 GMT+8",
        "Tue Mar 05 2024 15:30:00 GMT+0100 (Central European Standard Time)",
        "Tue Mar  5 06:30:00 PST 2024",
        "Tuesday, March 5th, 2024 - 2:30 PM",
        "mar, 05 mar 2024 15:30:00 +0100",
        "Di, 05 Mär 2024 15:30:00 MEZ",
        "Вт, 05 мар 2024 17:30:00 MSK",
        "2024-03-05T14:30:00.123456789Z",
        "2024-03-05 11:00:00-03:30",
        "20240305T143000Z",
        "2024/3/5 14:30",
        "2024년 3월 5일 오후 2:30",
        "05.03.2024 14:30",
        "1709649000",
        "Sal, 05 Mar 2024 17:30:00 +0300",
        "Di, 05 Mrz 2024 15:30:00 +0100",
        "wt., 05 marca 2024 15:30:00 +0100",
        "ti, 05 maalisk. 2024 16:30:00 +0200",
        "út, 05 bře 2024 15:30:00 +0100",
        "Τρί, 05 Μάρ 2024 16:30:00 +0200",
        "5 de março de 2024 11:30 -0300",
        "2024. március 5. 15:30 +0100",
        "Th 3, 05 Thg 3 2024 21:30:00 +0700",
        "星期二, 05 三月 2024 22:30:00 +0800",
        "火, 05 3月 2024 23:30:00 +0900",
        "मंगल, 05 मार्च 2024 20:00:00 +0530",
        "الثلاثاء، ٠٥ مارس ٢٠٢٤ 17:30:00 +0300",
        "อ., 05 มี.ค. 2567 21:30:00 +0700",
        "Tue, 03/05/2024 - 14:30",
        "Tue, 05/03/2024 - 14:30",
        "mar, 05/03/2024 - 14:30",
        '<time datetime="2024-03-05T14:30:00Z">Today</time>',
        '<span property="dc:date" content="2024-03-05T09:30:00-05:00">5/3</span>',
        "<span>5 March 2024</span> <b>14:30</b>",
    ],
)
def test_ways_to_write_one_moment(text):
    assert parse_date(text) == datetime(2024, 3, 5, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "language", "month"),
    [
        ("15 lip 2024", "pl-PL", 7),
        ("15 lip 2024", "hr", 6),
        ("śr., 17 lip 2024", "en-us", 7),
        ("15 marraskuuta 2024", None, 11),
        ("15 janv. 2024", None, 1),
        ("15 août 2024", None, 8),
        ("15 Ağu 2024", None, 8),
        ("15 tháng một 2024", None, 1),
    ],
)
def test_a_months_name(text, language, month):
    assert parse_date(text, language).month == month


def test_a_day_alone_and_slashes():
    days = {parse_date(text) for text in ("2024-03-25", "25/03/2024", "3/25/2024", "25 Mar 2024")}
    assert days == {datetime(2024, 3, 25, tzinfo=UTC)}


@pytest.mark.parametrize(
    "text",
    [
        None,
        "yesterday",
        "12",
        "01/02/2024",
        "Sun, 03/05/2024",
        "15 lip 2024",
        "15 Nonsense 2024",
        "0001-01-01T00:00:00+01:00",
        "Mon, 01 Jan 0001 00:00:00 +0000",
        "Wed, 30 Nov -0001 00:00:00 +0000",
        "0000-00-00 00:00:00",
        "Thu, 01 Jan 1970 00:00:00 GMT",
        "1969-12-31T19:00:00",
        "9999-12-31T23:59:59-12:00",
        "2024-02-30",
        "2024-03-05T99:00:00Z",
    ],
)
def test_no_date(text):
    assert parse_date(text) is None


@given(st.datetimes(datetime(1971, 1, 1), datetime(2199, 1, 1)), st.integers(-12 * 60, 14 * 60))  # noqa: DTZ001
def test_both_standard_forms(local, offset):
    moment = local.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=offset)))
    assert parse_date(moment.isoformat()) == parse_date(format_datetime(moment)) == moment
