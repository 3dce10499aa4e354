pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-dask")


def test_the_executor(check_executor, cluster):
    check_executor("dask", options={"address": cluster.address})
