from towpath.profile.image_cache import ImageCache


def test_a_body_comes_back_after_a_restart_with_the_time_it_was_stored(tmp_path, clock):
    stored = clock.now()
    ImageCache(tmp_path, clock).put("../a", b"body")
    clock.advance(days=2)
    assert ImageCache(tmp_path, clock).get("../a") == (b"body", stored)
    assert ImageCache(tmp_path, clock).get("b") is None


def test_it_keeps_within_its_size_by_forgetting_the_longest_unused(tmp_path, clock):
    for number in range(30):
        if number % 7 == 0:
            cache = ImageCache(tmp_path, clock, most_bytes=100_000)
        cache.put(str(number), bytes(10_000))
        clock.advance(seconds=1)
        assert cache.get("0")
        assert sum(file.stat().st_size for file in tmp_path.iterdir()) <= 100_000
    assert cache.get("1") is None
    assert cache.get("29")


def test_a_damaged_file_is_a_miss(tmp_path, clock):
    cache = ImageCache(tmp_path, clock)
    cache.put("a", bytes(100))
    (file,) = tmp_path.iterdir()
    file.write_bytes(file.read_bytes()[:50])
    assert cache.get("a") is None


def test_a_folder_that_cannot_be_made_keeps_nothing(tmp_path, clock):
    (tmp_path / "file").touch()
    cache = ImageCache(tmp_path / "file" / "pictures", clock)
    cache.put("a", b"body")
    assert cache.get("a") is None
