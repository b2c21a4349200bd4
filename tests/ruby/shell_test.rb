# frozen_string_literal: true

require "rubylab/toolchain/shell"

class ShellTest < Minitest::Test
  def test_an_excerpt_has_the_cause_that_stands_below_a_bare_error_line
    log = "Using CPUID\nError:\nAccess is limited.\nMore can be read elsewhere.\n"

    assert_equal "  Error: Access is limited.", Rubylab::Toolchain::Shell.excerpt(log)
  end

  def test_an_excerpt_of_a_log_that_names_no_error_is_its_end
    log = (1..10).map { |number| "step #{number}\n" }.join

    assert_equal (3..10).map { |number| "  step #{number}" }, Rubylab::Toolchain::Shell.excerpt(log).split("\n")
  end
end
