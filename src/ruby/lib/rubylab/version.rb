# frozen_string_literal: true

module Rubylab
  VERSION = "0.2.0"
  # The `format` field with which every result file opens.
  RESULT_FORMAT = "rubylab-result"
end
