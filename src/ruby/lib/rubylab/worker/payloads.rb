# frozen_string_literal: true

require_relative "payloads/catalogue"
require_relative "payloads/floats"
require_relative "payloads/tweets"
require_relative "payloads/writer"

module Rubylab
  # Inputs for JSON benchmarks, for use in `setup:`. One seed gives the same data in every Ruby from 2.3 on.
  #
  # A name is a generator, a micro input, the path of a JSON file, or the name of a file in the folder that
  # RUBYLAB_PAYLOADS points to. The last keeps that folder's path out of the result.
  module Payloads
    GENERATORS = { "tweets" => Tweets, "catalogue" => Catalogue, "floats" => Floats }.freeze #: Hash[String, singleton(Tweets) | singleton(Catalogue) | singleton(Floats)]
    STANDARD_FILES = { "tweets" => "twitter.json", "catalogue" => "citm_catalog.json",
                       "floats" => "canada.json" }.freeze #: Hash[String, String]
    # The shapes and sizes are those of ruby/json's benchmark/encoder.rb. As there, an array repeats one object.
    MICRO = {
      "small nested array" => -> { [[1, 2, 3, 4, 5]] * 10 },
      "small hash" => -> { { "language" => "Ruby", "question" => "is this one any faster?", "id" => 404 } },
      "mixed utf8" => -> { ["#{"a" * 5000}€#{"a" * 5000}"] * 500 },
      "mostly utf8" => -> { ["€" * 3333] * 500 }
    }.freeze #: Hash[String, ^() -> Object]
    BYTE_ORDER_MARKS = { "\xEF\xBB\xBF" => "UTF-8", "\xFF\xFE" => "UTF-16LE", "\xFE\xFF" => "UTF-16BE" }.freeze #: Hash[String, String]

    # The documents to measure. Without a folder, the three generators. With one, its JSON files, the standard
    # ones first.
    #: (?path?) -> Array[String]
    def self.documents(folder = nil)
      place = (folder || ENV.fetch("RUBYLAB_PAYLOADS", "")).to_s
      return GENERATORS.keys if place.empty?
      return [place] if File.file?(place)

      names = Dir.entries(place).grep(/\A[^.].*\.json\z/i).sort
      raise Errno::ENOENT, "no .json file in #{place}" if names.empty?

      names = (STANDARD_FILES.values & names) | names
      folder ? names.map { |name| File.join(place, name) } : names
    end

    # A file is parsed by the variant's own json.
    #: (path | Symbol, ?seed: Integer) -> untyped
    def self.data(name, seed: 1)
      name = name.to_s
      return GENERATORS.fetch(name).new(Random.new(seed)).document if GENERATORS.key?(name)
      return MICRO.fetch(name).call if MICRO.key?(name)

      require "json"
      JSON.parse(text(name))
    end

    #: (path | Symbol, ?seed: Integer) -> String
    def self.text(name, seed: 1)
      name = name.to_s
      GENERATORS.key?(name) || MICRO.key?(name) ? Writer.new.write(data(name, seed: seed)) : read(name)
    end

    #: (String) -> String
    def self.read(name)
      path = [name, File.join(ENV.fetch("RUBYLAB_PAYLOADS", "."), name)].find { |place| File.file?(place) }
      unless path
        raise Errno::ENOENT,
              "#{name} is neither a file nor one of #{(GENERATORS.keys + MICRO.keys).join(", ")}"
      end

      bytes = File.binread(path)
      mark, encoding = BYTE_ORDER_MARKS.find { |start, _| bytes.start_with?(start.b) } || ["", "UTF-8"]
      bytes.byteslice(mark.bytesize..-1).to_s.force_encoding(encoding).encode("UTF-8")
    end
    private_class_method :read
  end
end
