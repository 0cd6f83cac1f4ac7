from chainmander.jit import entry, kernel


def test_kernel__is_compiled_once_whatever_constants_it_is_given():
    @kernel
    def doubled(number):
        return 2 * number

    @entry
    def total(number):
        return doubled(1) + doubled(2) + doubled(number)

    assert (total(3), len(doubled.signatures)) == (12, 1)
