import pytest

from fsmetrics.errors import InputError
from fsmetrics.tables.options import ReadOptions
from fsmetrics.tables.reading import load_table


@pytest.fixture
def upload(tmp_path):
    """A path without an extension, as stored uploads have."""
    return tmp_path / "upload"


@pytest.fixture
def read(upload):
    def read(content, **options):
        upload.write_bytes(content.encode() if isinstance(content, str) else content)
        return load_table(upload, ReadOptions(**options))

    return read


@pytest.fixture
def refusal(read):
    def refusal(content, **options):
        with pytest.raises(InputError) as caught:
            read(content, **options)
        return str(caught.value)

    return refusal
