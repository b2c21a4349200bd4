# frozen_string_literal: true

require "ripper"

module Rubylab
  module Toolchain
    # The files that a piece of the user's text names in its String literals, or as words of a command.
    #
    # This only proposes what to put into a side's copy. What was really used is checked after the pilot.
    class NamedPaths
      # @rbs @words: Array[String]
      # @rbs @bases: Array[String]
      # @rbs @bases_in_project: Array[String]

      FLAG = /\A(-[IrC]|--?[\w-]+=|\w+=)/ #: Regexp
      # Braces are few, since each pair doubles the work.
      PATTERN = %r{\A(?=.*[*\{])(?:[^\{\}\[\]?]*\{[\w.,/-]*\}){0,2}[^\{\}\[\]?]*\z} #: Regexp
      # Outside the project a mere word is more likely a label than a folder, which could be of any size.
      SURELY_A_PATH = %r{\w/|/\w|\*\.\w} #: Regexp
      MAX_LENGTH = 400
      NESTING = { on_embexpr_beg: 1, on_embexpr_end: -1 }.freeze #: Hash[Symbol, Integer]

      # The literals of some Ruby source, with a * for whatever is interpolated.
      #: (String) -> Array[String]
      def self.literals(source)
        found = [""]
        depth = 0
        Ripper.lex(joined(source.scrub)).each do |_, kind, text|
          depth += NESTING.fetch(kind, 0)
          if depth.positive?
            found.unshift(text) if kind == :on_tstring_content
          elsif kind == :on_tstring_content
            found[-1] += text
          elsif kind == :on_embexpr_end
            found[-1] += "*"
          elsif !found.fetch(-1).empty?
            found << ""
          end
        end
        found
      end

      # Writes the parts of a File.join as one literal: ("a", "b", name) becomes ("a/b/*", name).
      #: (String) -> String
      def self.joined(source)
        source.gsub(/\bjoin\([^()\n]*\)/) { |call| call.gsub(/(["']), *\1/, "/").sub(/(?=["'], *[\w@])/, "/*") }
      end
      private_class_method :joined

      # A relative path is looked for in each of the `bases`. The block says whether a path is in the project.
      #: (Array[String], Array[String]) { (String) -> bool } -> void
      def initialize(literals, bases, &in_project)
        @bases = bases.uniq
        @bases_in_project = @bases.select(&in_project)
        words = literals.flat_map { |text| [text, *text.scrub.split(/[\s;|&<>'"]+/).grep(%r{[/.]|\A-I})] }
        words = words.select { |word| word.valid_encoding? && word.size < MAX_LENGTH && !word.match?(/[\0\n]/) }
        # What is interpolated at the start is most often the file's own folder.
        words = words.grep(%r{\w|\*/\*}).map { |word| word.sub(FLAG, "").sub(%r{\A\*/}, "") }
        ends, @words = (words.uniq - [""]).partition { |word| word.start_with?("/") && !in_project.call(word) }
        # Such a word may be added to a folder's path, which only in the project we are ready to guess.
        @words += @bases_in_project.product(ends).map(&:join)
      end

      # The files that are named one by one. `require` leaves out the suffix.
      #: () -> Array[String]
      def files
        paths = @words.product(@bases).map { |word, base| File.absolute_path(word, base) }
        paths.uniq.flat_map { |path| [path, "#{path}.rb"] }.select { |path| File.file?(path) }
      end

      # The folders that are named, and whatever a pattern matches.
      #: () -> Array[String]
      def groups
        places = @words.product(@bases_in_project) | @words.grep(SURELY_A_PATH).product(@bases)
        places.flat_map { |word, base| group(word, base) }.uniq
      end

      private

      #: (String, String) -> Array[String]
      def group(word, base)
        return [File.absolute_path(word, base)].select { |path| File.directory?(path) } unless word.match?(PATTERN)

        Dir.glob([word, "#{word}.rb"], base:).map { |name| File.absolute_path(name, base) }
      end
    end
  end
end
