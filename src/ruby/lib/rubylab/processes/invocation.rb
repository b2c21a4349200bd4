# frozen_string_literal: true

require_relative "../support/value"

module Rubylab
  module Processes
    # How a worker is to be started.
    class Invocation < Support::Value
      # Any command that runs a Ruby file, so a meter may put a tool such as valgrind before the interpreter.
      attr_reader :ruby #: Array[String]
      attr_reader :flags #: Array[String]
      # It gets these variables and no others.
      attr_reader :env #: env
      attr_reader :folder #: String

      #: () -> Array[String]
      def load_path = env["RUBYLIB"].to_s.split(File::PATH_SEPARATOR).reject(&:empty?)
    end
  end
end
