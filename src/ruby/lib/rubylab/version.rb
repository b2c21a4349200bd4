# frozen_string_literal: true

module Rubylab
  VERSION = "0.1.0"
end
