# frozen_string_literal: true

require "minitest/autorun"
require "json"
require "tmpdir"
require "rubylab"

Dir.glob("*_test.rb", base: __dir__).each { |file| require_relative file }
