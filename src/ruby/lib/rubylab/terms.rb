# frozen_string_literal: true

module Rubylab
  # Advice in the caller's own terms. Our sentences name the command's flags, and in Ruby those become keywords.
  # A flag that has a value stands between backticks with it. The Python package's terms.py does this for verdicts.
  module Terms
    SWITCHES = %w[resume overwrite stateful].freeze #: Array[String]
    KEYWORDS = [*SWITCHES, "budget", "max-time", "timeout", "common", "share", "expect-status", "output"].freeze #: Array[String]
    NAME = Regexp.union(KEYWORDS) #: Regexp
    # What stands in quotes is the user's.
    PIECE = /"[^"]*"|`--(#{NAME})(?: ([^`]+))?`|`[^`]*`|(?<![\w-])--(#{NAME})(?![\w=-])/ #: Regexp

    # For the gem's executable, whose caller is a shell or the Python package.
    #: () -> void
    def self.keep_flags = @keeps_flags = true

    # Only the first line is prose, and the rest is a log.
    #: (String) -> String
    def self.said(text)
      return text if @keeps_flags

      first, newline, rest = text.partition("\n")
      prose = first.gsub(PIECE) do |piece|
        marked, value, bare = Regexp.last_match&.captures
        name = marked || bare
        name ? keyword(name, value) : piece
      end
      prose + newline + rest
    end

    #: (String, String?) -> String
    def self.keyword(name, value)
      plain = value&.delete_prefix("'")&.delete_suffix("'")
      literal = SWITCHES.include?(name) || (plain && (Integer(plain, 10, exception: false) || plain.inspect))
      key = name == "output" ? "to" : name.tr("-", "_")
      "`#{["#{key}:", *literal].join(" ")}`"
    end
    private_class_method :keyword
  end
end
