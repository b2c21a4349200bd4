# frozen_string_literal: true

require "minitest/autorun"
require "json"
require "tmpdir"
require "rubylab"
