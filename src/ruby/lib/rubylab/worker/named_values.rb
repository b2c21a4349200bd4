# frozen_string_literal: true

require_relative "reflection"

module Rubylab
  module Worker
    # The values that a piece of the user's code can reach by name.
    module NamedValues
      NAME = /(?<![\w:.@$])(?:[$@][a-zA-Z_]\w*|[A-Z]\w*)/.freeze #: Regexp
      # Ruby's own, which say nothing of the code's input.
      BUILT_IN = %w[$LOAD_PATH $LOADED_FEATURES $stdin $stdout $stderr $_ ARGF ARGV DATA ENV STDIN STDOUT STDERR
                    TOPLEVEL_BINDING].freeze #: Array[String]

      # The locals of `scope`, and those globals, instance variables and constants that `text` mentions.
      #: (Binding, String) -> Hash[String, untyped]
      def self.in(scope, text)
        locals = scope.local_variables.map(&:to_s).grep_v(/\A_(_|\d\z)/)
        words = text.b.scan(NAME).flatten.uniq - BUILT_IN
        mentioned = words.map { |name| String.new(name).force_encoding(Encoding::UTF_8) }
        names = locals + mentioned.select { |name| set?(scope, name) }
        names.map { |name| [name, scope.eval(name)] }.to_h
      end

      # Without loading anything, and without parsing a word of a comment such as BEGIN.
      #: (Binding, String) -> bool
      def self.set?(scope, name)
        return Kernel.global_variables.include?(name.to_sym) if name.start_with?("$")
        return Reflection.call(Kernel, :instance_variable_defined?, scope.receiver, name) if name.start_with?("@")

        !Object.autoload?(name) && Object.const_defined?(name)
      end
    end
  end
end
