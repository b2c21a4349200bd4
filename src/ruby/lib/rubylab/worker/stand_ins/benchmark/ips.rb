# frozen_string_literal: true

# Answers a script's `require "benchmark/ips"`, so that no variant needs that gem. Ips::Interface is in place already.
require_relative "../../ips/interface"
