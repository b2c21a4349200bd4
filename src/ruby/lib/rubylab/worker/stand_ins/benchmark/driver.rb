# frozen_string_literal: true

# The gem's earlier name.
require_relative "../benchmark_driver"
