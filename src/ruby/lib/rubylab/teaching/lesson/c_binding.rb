# frozen_string_literal: true

module Rubylab
  module Lesson
    # Writes the part of an extension that a cell leaves out: the Init function, which gives Ruby the C functions.
    class CBinding
      NOT_CODE = %r{/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'}m #: Regexp
      OWN_INIT = /\bvoid\s+Init_(\w+)\s*\(/ #: Regexp
      FIXED_PARAMETERS = /VALUE\s+self(?:\s*,\s*(?:const\s+)?VALUE\s+\w+)*/ #: Regexp
      ANY_PARAMETERS = /int\s+\w+\s*,\s*(?:const\s+)?VALUE\s*\*\s*\w+\s*,\s*VALUE\s+self/ #: Regexp
      METHOD = /\bVALUE\s+(\w+)\s*\(\s*(#{FIXED_PARAMETERS}|#{ANY_PARAMETERS})\s*\)\s*\{/ #: Regexp

      # The C without its comments and strings.
      attr_reader :code #: String

      #: (String) -> void
      def initialize(source)
        @code = source.scrub.gsub(NOT_CODE, " ")
      end

      # Ruby looks for Init_ and the file's name.
      #: () -> String
      def extension_name = @code[OWN_INIT, 1] || "cell"

      # Whether the C has a function of this name that Ruby does not get.
      #: (String) -> bool
      def helper?(name)
        return false if @code.match?(OWN_INIT) || functions.key?(name)

        @code.match?(/\b#{name}\s*\([^()]*\)\s*\{/)
      end

      #: (String) -> bool
      def mentions?(name) = @code.match?(/\b#{name}\b/)

      # It goes before the student's code, so that a missing brace there is reported there.
      #: () -> String
      def header
        return %(#include "prelude.h"\n) if @code.match?(OWN_INIT)

        declarations = functions.map { |name, parameters| "static VALUE #{name}(#{parameters});" }
        definitions = functions.map do |name, parameters|
          arity = parameters.match?(ANY_PARAMETERS) ? -1 : parameters.count(",")
          %(rb_define_global_function("#{name}", #{name}, #{arity});)
        end
        [%(#include "prelude.h"), *declarations, "void Init_cell(void) {", *definitions, "}\n"].join("\n")
      end

      private

      # The parameters of each function that can be a method, by name.
      #: () -> Hash[String, String]
      def functions = @code.scan(METHOD).to_h { |found| [found[0].to_s, found[1].to_s] }
    end
  end
end
